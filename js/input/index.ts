export {
  CallChecker,
  type CallCheckerOptions,
  type CheckedCall,
  type CheckedResponse,
} from "./call-checker.ts";
export { convertInput, type InputConversion, type RequestField } from "./convert-input.ts";
export { type DetectedResponse, detectResponse, parseResponseInput } from "./detect-response.ts";
export { parseInputDocument } from "./document.ts";
export { type InputFinding, lintInput } from "./lint-input.ts";
export { parseToolInput, readToolInput } from "./read-tools.ts";
export type { InputDiagnostic, InputError, InputTool, ToolInput } from "./types.ts";
