"""The accessibility audit: flashes, endless motion and reduced motion, after WCAG 2.2."""
