"""Min-entropy of a source or a file, by the non-IID estimators of NIST SP 800-90B."""
