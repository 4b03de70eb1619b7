"""A contractor as it really keeps its books, with anomalies planted among things that only look like them."""
