// A transcript does not hold a call's final value, and its arguments may be unreadable. This deduplicator also
// detects the calls that may repeat such a stored call.

import type { CallResult } from "../execution/call-result.ts";
import { CallDeduplicator, type CallIdentity, toIdentityKey } from "../execution/deduplicator.ts";

/** What `prepare`, a transform or coercion commonly removes: whitespace, quotes, and hyphens inside a word. */
const FORMATTING = /[\s"]|(?<=\w)-(?=\w)/g;

function removeFormatting(json: string): string {
  return json.replace(FORMATTING, "").toLowerCase();
}

/** Returns the identity to record for a call to `tool` whose arguments are unknown. No JSON text equals it. */
export function createWildcardIdentity(tool: string): CallIdentity {
  return { tool, arguments: "*" };
}

/** Returns the identity to record for a call whose final value is unknown. No JSON text equals it. */
export function createApproximateIdentity({ tool, arguments: json }: CallIdentity): CallIdentity {
  return { tool, arguments: `~${removeFormatting(json)}` };
}

export class RunDeduplicator extends CallDeduplicator {
  /**
   * A call is also a duplicate if its callbacks only reformat it into the arguments of an earlier call. After any
   * other change, such as from euros to cents, its value is not comparable with arguments.
   */
  override answerDuplicate(identity: CallIdentity): CallResult | undefined {
    const { tool, arguments: json, value } = identity;
    const result = super.answerDuplicate(identity);
    if (result || value === undefined || removeFormatting(value) !== removeFormatting(json)) return result;
    return super.answerDuplicate({ tool, arguments: value });
  }

  /** Whether a call with `identity` matches a wildcard or an approximate identity. */
  mayBeDuplicate(identity: CallIdentity): boolean {
    const { tool, value = identity.arguments } = identity;
    return [
      createWildcardIdentity(tool),
      createApproximateIdentity(identity),
      createApproximateIdentity({ tool, arguments: value }),
    ].some((candidate) => this.hasKey(toIdentityKey(candidate)));
  }
}
