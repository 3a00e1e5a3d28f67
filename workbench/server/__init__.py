"""What runs inside Label Studio's process. `workbench.studio` starts it, and nothing imports it."""
