"""`app_extract`: tables, articles and PDFs, out of a page and into files."""
