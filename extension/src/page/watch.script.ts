// Runs in every frame before the page does.
export {};
