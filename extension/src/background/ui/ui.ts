// Tabhand's presence in the browser outside the panel.
import "./badge";
import "./context-menu";
import "./notifications";
import "./opener";
