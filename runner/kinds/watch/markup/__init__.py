"""What a watch needs of HTML beyond its text: selectors, styles, and pages that stand in for another."""
