"""The typed records that every other package passes around.

Import each from its own module. Nothing is re-exported, so that import-linter can keep the hidden facts in
`pull_request` away from whatever a rater or an instrument sees.
"""
