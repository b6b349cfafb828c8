// Tabhand's presence in the browser outside the panel.
import "./opener";
