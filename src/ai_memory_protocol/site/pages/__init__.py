"""The pages that the site adds, their addresses, and the HTML that all pages share."""
