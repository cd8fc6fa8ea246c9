import type { ErrorDescription, HttpProtocol } from "../protocols/http-protocol.ts";
import type { JsonObject } from "../util/json-object.ts";

const STATUS_BY_CODE = {
  invalid_request: 400,
  invalid_path: 400,
  unsupported_parameter: 400,
  unsupported_path: 400,
  unusable_schema: 400,
  unauthorized: 401,
  origin_not_allowed: 403,
  request_too_large: 413,
  invalid_tool_call: 422,
  invalid_output: 422,
  upstream_unreachable: 502,
  upstream_redirect: 502,
  upstream_malformed: 502,
  upstream_too_large: 502,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** A failure that the gateway reports to its client, in the error format of the client's protocol. */
export class GatewayError extends Error implements ErrorDescription {
  readonly code: ErrorCode;
  readonly status: number;
  readonly param: string | undefined;
  readonly details: JsonObject | undefined;

  constructor(code: ErrorCode, message: string, fields: Pick<ErrorDescription, "param" | "details"> = {}) {
    super(message);
    this.code = code;
    this.status = STATUS_BY_CODE[code];
    this.param = fields.param;
    this.details = fields.details;
  }

  toResponse(protocol: HttpProtocol): Response {
    // OpenAI's and Anthropic's clients obey this header instead of the status.
    const headers = { "x-should-retry": String(this.code === "upstream_unreachable") };
    return Response.json(protocol.writeError(this), { status: this.status, headers });
  }
}

export function createRequestSizeError(maxBodyBytes: number): GatewayError {
  return new GatewayError(
    "request_too_large",
    `The request exceeds \`maxBodyBytes\`, which is ${maxBodyBytes}.`,
  );
}

/** `cause` completes "The upstream's response ...". */
export function createMalformedError(cause: string): GatewayError {
  return new GatewayError("upstream_malformed", `The upstream's response ${cause}.`);
}

/** `subject` is a parameter or a tool. */
export function createSchemaError(subject: string, cause: string, param?: string): GatewayError {
  return new GatewayError("unusable_schema", `The gateway cannot validate ${subject}: ${cause}`, { param });
}

export function createToolSchemaError(toolName: string, cause: string): GatewayError {
  return createSchemaError(`the tool ${JSON.stringify(toolName)}`, cause, "tools");
}
