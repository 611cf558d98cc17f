"""The guided page: its server, its routes and its script. docs/page.md describes them."""
