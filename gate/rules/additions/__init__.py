"""Mode `additions`: new tests are welcome, and existing ones keep their meaning."""
