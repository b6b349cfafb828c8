// Runs in every frame before the page does.
import { watchPasswords } from "./dom/passwords";

watchPasswords();
