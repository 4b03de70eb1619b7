"""Files of every format as rows of text. The format is told from the content, never from the name."""
