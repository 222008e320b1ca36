"""Ways of making better brains. Each proposes contenders for the title match of a lesson."""
