"""From pull requests to the views that raters get, and the audit of what those still give away."""
