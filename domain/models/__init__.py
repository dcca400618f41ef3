"""Model families: how a stored model turns inputs into points."""
