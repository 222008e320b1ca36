from tests.support.simulated_user import user

__all__ = ["user"]
