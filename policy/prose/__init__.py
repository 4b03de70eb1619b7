"""The offline reader: notes and audit lines into facts. Import it lazily, since it loads numpy."""
