//! Requests that are offered for assembly alone where the client can be told so, and are then no
//! rivals to those of a host language's server.

use serde_json::json;
use tower_lsp_server::ls_types::{Registration, TextDocumentClientCapabilities};

use super::documents::Shared;
use super::writing::tokens;

/// Each is both the name of a client's capability and the end of a method's.
const REQUESTS: [&str; 8] = [
    "documentHighlight",
    "documentLink",
    "documentSymbol",
    "foldingRange",
    "formatting",
    "references",
    "rename",
    "semanticTokens",
];

/// Those that the client can register later.
#[derive(Default)]
pub struct AssemblyOnly(Vec<&'static str>);

impl AssemblyOnly {
    pub fn of(client: Option<&TextDocumentClientCapabilities>) -> AssemblyOnly {
        let client = json!(client);
        let can_register = |request: &&str| client[request]["dynamicRegistration"] == true;
        AssemblyOnly(REQUESTS.into_iter().filter(can_register).collect())
    }

    /// The capability to declare at the start, for every language, if it cannot wait.
    pub fn or_declare<T>(&self, request: &str, capability: T) -> Option<T> {
        (!self.0.contains(&request)).then_some(capability)
    }

    pub fn register(&self, shared: &Shared) {
        let registration = |&request: &&str| {
            let mut options = match request {
                "rename" => json!({ "prepareProvider": true }),
                "semanticTokens" => json!(tokens::options()),
                _ => json!({}),
            };
            options["documentSelector"] = json!([{ "language": "amdgpu-asm" }]);
            Registration {
                id: request.to_owned(),
                method: format!("textDocument/{request}"),
                register_options: Some(options),
            }
        };
        let registrations: Vec<_> = self.0.iter().map(registration).collect();
        if !registrations.is_empty() {
            // Not awaited here: a client that never replies must not keep the server from exiting.
            let client = shared.client.clone();
            tokio::spawn(async move { client.register_capability(registrations).await });
        }
    }
}
