from lightning._strategies import rank_zero_only

__exports_inner__ = True
