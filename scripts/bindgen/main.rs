//! Equivalent to `wasm-bindgen --target web INPUT --out-dir OUTPUT_DIRECTORY`. The `wasm-bindgen-cli` crate
//! also contains a test runner with an HTTP server and a TLS client, which take minutes to compile.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output_directory] = arguments.as_slice() else {
        bail!("usage: toolgate-bindgen INPUT OUTPUT_DIRECTORY");
    };
    Bindgen::new().input_path(input).web(true)?.typescript(true).generate(output_directory)
}
