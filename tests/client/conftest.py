from tests.support.hands import hands

__all__ = ["hands"]
