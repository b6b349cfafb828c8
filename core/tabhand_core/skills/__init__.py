"""Skills: folders with a SKILL.md, whose body the model reads on demand."""
