import { env } from "cloudflare:workers";
import { gateway } from "toolgate/gateway";

// Each caller's API key is forwarded, so the Worker stores no secret.
export default { fetch: gateway({ upstream: env.UPSTREAM, provider: env.PROVIDER }) };
