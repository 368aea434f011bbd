"""`moorings init`: starts a project, or adds the gate to one."""
