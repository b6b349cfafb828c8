// The service worker. Each import registers its own listeners and methods.
import { keepHostConnected } from "./host";
import "./downloads";
import "./tabs";
import "./ui/ui";

keepHostConnected();
