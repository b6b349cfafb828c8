import type { MessageQuote, PrivateSelectors } from "../../protocol.generated";

export const QUOTE_PORT = "quote";

export type Passage = MessageQuote;

export interface QuoteRequest {
  kind: Passage["kind"];
  private: PrivateSelectors[];
}
