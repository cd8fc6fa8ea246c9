//! Call envelopes, in arguments and in text calls.

use bumpalo::Bump;
use toolgate::internals::{Arguments, find_text_calls};
use toolgate::{Finish, Options, Tool};

#[test]
fn text_calls_and_arguments_accept_the_same_envelope_keys() {
    let schema = serde_json::json!({ "type": "object", "properties": { "amount": { "type": "integer" } } });
    let (tool, arena) = (Tool::new("pay", &schema, Options::default()).unwrap(), Bump::new());
    for name_key in ["name", "function", "recipient_name"] {
        for arguments_key in ["arguments", "kwargs", "$PARAMETER_NAME"] {
            let text = format!(r#"{{"{name_key}":"functions.pay","{arguments_key}":{{"amount":1}}}}"#);
            let calls = find_text_calls(&text, &["pay"], &arena).unwrap().calls.unwrap();
            assert!(
                matches!(&calls[..], [call] if matches!(call.arguments, Arguments::Json(r#"{"amount":1}"#)))
            );
            assert_eq!(tool.parse(&text, Finish::Normal).unwrap().value["amount"], 1);
        }
    }
}
