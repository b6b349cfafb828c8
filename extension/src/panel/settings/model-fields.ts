// A connection as it is typed in, and as the host takes it.
import type { ModelConnection, ModelDraftInput, ModelPreset } from "../../protocol.generated";

export interface ModelFields {
  name: string;
  api: ModelConnection["api"];
  url: string;
  key: string;
  model: string;
  context: string;
  reply: string;
  images: "" | "yes" | "no";
}

export const API_NAMES: Record<ModelConnection["api"], string> = {
  "openai-chat": "OpenAI Chat Completions",
  "openai-responses": "OpenAI Responses",
  anthropic: "Anthropic Messages",
  gemini: "Google Gemini",
  ollama: "Ollama",
};

/** With no key, so that one typed for a provider never goes to another. */
export function fieldsOfPreset(preset: ModelPreset | undefined): ModelFields {
  const { api = "openai-chat", url = "", model = "" } = preset ?? {};
  return { name: "", api, url, key: "", model, context: "", reply: "", images: "" };
}

export function fieldsOfConnection({ name, api, url, model, context, reply, images }: ModelConnection): ModelFields {
  return {
    name,
    api,
    url,
    key: "",
    model,
    context: String(context),
    reply: String(reply),
    images: images ? "yes" : "no",
  };
}

/** An unnamed connection goes by its model, with a number if that name is taken. */
export function draftOf(fields: ModelFields, editing: string, taken: string[]): ModelDraftInput {
  const model = fields.model.trim();
  const base = model.slice(model.lastIndexOf("/") + 1).slice(0, 70);
  let name = base;
  for (let number = 2; name !== editing && taken.includes(name); number++) name = `${base} ${number}`;
  return {
    editing,
    model,
    name: fields.name.trim() || name,
    api: fields.api,
    url: fields.url.trim(),
    key: fields.key.trim() || (editing ? null : ""),
    context: fields.context ? Number(fields.context) : null,
    reply: fields.reply ? Number(fields.reply) : null,
    images: fields.images ? fields.images === "yes" : null,
  };
}
