// A worker, started for the first code block. Neither its loading nor a slow grammar can hold up the panel.
import hljs from "highlight.js/lib/common";

self.onmessage = ({ data: { code, language }, ports: [reply] }: MessageEvent<{ code: string; language: string }>) => {
  reply?.postMessage(hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : "");
};
