"""A function for each request. After the context and the request, it names the parts it uses."""
