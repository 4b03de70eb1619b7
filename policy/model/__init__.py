"""What a model is told, and how little of its reply is believed."""
