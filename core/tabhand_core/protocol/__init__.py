"""Everything that crosses a process boundary. The TypeScript types are generated from here."""
