import { Failure } from "../../rpc";

/** The page's own words go on a second line, which the host marks as data. */
export function refusal(code: string, advice: string, evidence = ""): Failure {
  return new Failure(code, evidence ? `${advice}\n${evidence}` : advice);
}
