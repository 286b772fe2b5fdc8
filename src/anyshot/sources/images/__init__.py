"""Images: finding them in folders, zips and tables, and decoding them."""
