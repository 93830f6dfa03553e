"""From what someone asked for to a lab's checked settings and its plan."""
