"""Public data sets and the pretrained model, which are fetched on first use."""
