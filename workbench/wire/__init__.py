"""What the study's process and the server both know: links, the roster, the journal and the form of an answer."""
