"""The default fit beside its best peer, on real data."""
