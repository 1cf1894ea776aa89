//! Lets a handler ask the client for input in either protocol era.
//!
//! A legacy client gets a server-initiated request. For a modern client the handler is dropped at
//! its first unanswered question and run again from the top on the retry, with the earlier answers
//! replayed. Whatever precedes a question must therefore be safe to repeat.
//@ if roots sample
#![allow(deprecated)]
//@ end

use std::collections::BTreeMap;
use std::future::Future;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, CreateMessageRequest,
    CreateMessageRequestParams, CreateMessageResult, ElicitRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, ElicitationSchema, GetPromptRequestParams, GetPromptResponse,
    Implementation, InitializeRequestParams, InputRequest, InputRequiredResult, InputResponses,
    ListRootsRequest, ListRootsResult, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, RequestStateCodec, SealOptions,
};
use rmcp::service::{ElicitationError, ElicitationMode, ElicitationSafe, RequestContext};
use rmcp::{ErrorData, Peer, RoleServer, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// How long the user may take over one question.
const STATE_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Seals earlier answers into `requestState`.
static CODEC: LazyLock<Result<RequestStateCodec, String>> = LazyLock::new(|| {
    //@ if shared_key
    // A retry may reach any replica, so they all need the same secret.
    let name = "MCP_REQUEST_STATE_KEY";
    if let Some(key) = std::env::var_os(name) {
        if key.len() < 32 {
            return Err(format!("{name} is shorter than 32 bytes"));
        }
        return Ok(RequestStateCodec::new_unchecked(key.into_encoded_bytes()));
    }
    eprintln!("warning: {name} is not set, so only this process can serve a retry");
    //@ end
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| error.to_string())?;
    Ok(RequestStateCodec::new_unchecked(key))
});

/// One run of a handler for a modern client.
#[derive(Default)]
struct Round {
    capabilities: ClientCapabilities,
    //@ if info
    client: Option<Implementation>,
    //@ end
    /// Answers that the handler has taken, in this round or an earlier one.
    settled: InputResponses,
    /// Answers that came with this request.
    offered: InputResponses,
    asked: usize,
    waiting: BTreeMap<String, InputRequest>,
}

tokio::task_local! {
    static ROUND: Mutex<Round>;
}

/// `None` while serving a legacy request.
fn with_round<T>(action: impl FnOnce(&mut Round) -> T) -> Option<T> {
    let run = |round: &Mutex<Round>| {
        let mut round = round.lock().unwrap_or_else(PoisonError::into_inner);
        action(&mut round)
    };
    ROUND.try_with(run).ok()
}

/// A request that may be answered with `input_required`.
pub(crate) trait Retried {
    type Response: From<InputRequiredResult>;

    /// What a retry must repeat, and the state and answers that it adds.
    fn parts(&self) -> (Value, Option<&String>, Option<&InputResponses>);
}
//@ if call_tool

impl Retried for CallToolRequestParams {
    type Response = CallToolResponse;

    fn parts(&self) -> (Value, Option<&String>, Option<&InputResponses>) {
        let call = serde_json::json!(["tool", self.name, self.arguments]);
        let state = self.request_state.as_ref();
        (call, state, self.input_responses.as_ref())
    }
}
//@ end
//@ if get_prompt

impl Retried for GetPromptRequestParams {
    type Response = GetPromptResponse;

    fn parts(&self) -> (Value, Option<&String>, Option<&InputResponses>) {
        let call = serde_json::json!(["prompt", self.name, self.arguments]);
        let state = self.request_state.as_ref();
        (call, state, self.input_responses.as_ref())
    }
}
//@ end
//@ if read_resource

impl Retried for ReadResourceRequestParams {
    type Response = ReadResourceResponse;

    fn parts(&self) -> (Value, Option<&String>, Option<&InputResponses>) {
        let call = serde_json::json!(["resource", self.uri]);
        let state = self.request_state.as_ref();
        (call, state, self.input_responses.as_ref())
    }
}
//@ end

/// Runs the handler until it finishes or waits for an answer that the request does not carry.
pub(crate) async fn serve<R: Retried, F>(
    request: R,
    context: RequestContext<RoleServer>,
    handler: impl FnOnce(R, RequestContext<RoleServer>) -> F,
) -> Result<R::Response, ErrorData>
where
    F: Future<Output = Result<R::Response, ErrorData>>,
{
    let version = context.meta.protocol_version();
    if version.is_none_or(|version| version < ProtocolVersion::V_2026_07_28) {
        return handler(request, context).await;
    }
    let (call, state, offered) = request.parts();
    let call = call.to_string();
    let settled = match state {
        Some(state) => codec()?
            .open_json_with(state, call.as_bytes())
            .map_err(|_| ErrorData::invalid_params("requestState is not valid", None))?,
        None => InputResponses::new(),
    };
    let round = Round {
        capabilities: context.client_capabilities().unwrap_or_default(),
        //@ if info
        client: context.client_info(),
        //@ end
        settled,
        offered: offered.cloned().unwrap_or_default(),
        ..Round::default()
    };
    let mut running = Box::pin(handler(request, context));
    let outcome = std::future::poll_fn(move |task| {
        if let Poll::Ready(result) = running.as_mut().poll(task) {
            return Poll::Ready(result);
        }
        let ended = with_round(|round| (!round.waiting.is_empty()).then(|| std::mem::take(round)));
        match ended.flatten() {
            Some(round) => Poll::Ready(input_required(round, &call).map(Into::into)),
            None => Poll::Pending,
        }
    });
    ROUND.scope(Mutex::new(round), outcome).await
}

fn input_required(round: Round, call: &str) -> Result<InputRequiredResult, ErrorData> {
    if round.settled.is_empty() {
        return Ok(InputRequiredResult::from_input_requests(round.waiting));
    }
    let options = SealOptions::new()
        .associated_data(call.as_bytes())
        .ttl(STATE_LIFETIME);
    let state = codec()?
        .seal_json_with(&round.settled, &options)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(InputRequiredResult::new(Some(round.waiting), Some(state)))
}

fn codec() -> Result<&'static RequestStateCodec, ErrorData> {
    let failed = |error: &String| ErrorData::internal_error(error.clone(), None);
    CODEC.as_ref().map_err(failed)
}

/// The client's answer. Without one this never resolves and `serve` ends the round, so the
/// handler cannot mistake "not asked yet" for a refusal.
async fn answer<T: DeserializeOwned>(request: InputRequest) -> Result<T, ServiceError> {
    // The key covers the wording: consent to one question must not answer a changed one.
    let mut wording = DefaultHasher::new();
    serde_json::json!(request).to_string().hash(&mut wording);
    let known = with_round(|round| {
        round.asked += 1;
        let key = format!("input-{}-{:x}", round.asked, wording.finish());
        let known = round.settled.get(&key).or(round.offered.get(&key)).cloned();
        match &known {
            Some(value) => drop(round.settled.insert(key, value.clone())),
            None => drop(round.waiting.insert(key, request)),
        }
        known
    });
    match known.flatten() {
        Some(value) => serde_json::from_value(value).map_err(|_| ServiceError::UnexpectedResponse),
        None => std::future::pending().await,
    }
}

fn undeclared(needed: Value) -> ServiceError {
    let needed = serde_json::from_value(needed).unwrap_or_default();
    ServiceError::McpError(ErrorData::missing_required_client_capability(needed))
}
//@ if form modes

/// Whether a modern client takes forms or, if `by_url`, links. `None` for a legacy client.
fn can_elicit(by_url: bool) -> Option<bool> {
    with_round(|round| match &round.capabilities.elicitation {
        Some(modes) if by_url => modes.url.is_some(),
        Some(modes) => modes.form.is_some() || modes.url.is_none(),
        None => false,
    })
}
//@ end
//@ if typed typed_timeout

async fn fill_in<T>(peer: &Peer<RoleServer>, message: String) -> Result<Option<T>, ElicitationError>
where
    T: ElicitationSafe + DeserializeOwned,
{
    let invalid = |error: serde_json::Error| ErrorData::invalid_params(error.to_string(), None);
    let schema = ElicitationSchema::from_type::<T>().map_err(invalid);
    let params = ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: schema.map_err(ServiceError::McpError)?,
    };
    let result = peer.ask_user(params).await?;
    match (result.action, result.content) {
        (ElicitationAction::Accept, Some(data)) => serde_json::from_value(data.clone())
            .map(Some)
            .map_err(|error| ElicitationError::ParseError { error, data }),
        (ElicitationAction::Accept, None) => Err(ElicitationError::NoContent),
        (ElicitationAction::Decline, _) => Err(ElicitationError::UserDeclined),
        _ => Err(ElicitationError::UserCancelled),
    }
}
//@ end

/// Counterparts of `Peer`'s methods, with the same arguments and results.
pub(crate) trait Ask {
    //@ if typed
    /// Like `elicit`.
    async fn ask<T>(&self, message: impl Into<String>) -> Result<Option<T>, ElicitationError>
    where
        T: ElicitationSafe + DeserializeOwned;

    //@ end
    //@ if typed_timeout
    /// Like `elicit_with_timeout`. Nothing waits for a modern client, so nothing times out.
    async fn ask_with_timeout<T>(
        &self,
        message: impl Into<String>,
        timeout: Option<Duration>,
    ) -> Result<Option<T>, ElicitationError>
    where
        T: ElicitationSafe + DeserializeOwned;

    //@ end
    //@ if form
    /// Like `create_elicitation`.
    async fn ask_user(&self, params: ElicitRequestParams) -> Result<ElicitResult, ServiceError>;

    //@ end
    //@ if form_timeout
    /// Like `create_elicitation_with_timeout`. Only a legacy client can time out.
    async fn ask_user_with_timeout(
        &self,
        params: ElicitRequestParams,
        timeout: Option<Duration>,
    ) -> Result<ElicitResult, ServiceError>;

    //@ end
    //@ if url
    /// Like `elicit_url`.
    async fn ask_url(
        &self,
        message: impl Into<String>,
        url: impl Into<url::Url>,
        id: impl Into<String>,
    ) -> Result<ElicitationAction, ElicitationError>;

    //@ end
    //@ if url_timeout
    /// Like `elicit_url_with_timeout`. Only a legacy client can time out.
    async fn ask_url_with_timeout(
        &self,
        message: impl Into<String>,
        url: impl Into<url::Url>,
        id: impl Into<String>,
        timeout: Option<Duration>,
    ) -> Result<ElicitationAction, ElicitationError>;

    //@ end
    //@ if roots
    /// Like `list_roots`.
    async fn ask_roots(&self) -> Result<ListRootsResult, ServiceError>;

    //@ end
    //@ if sample
    /// Like `create_message`.
    async fn ask_model(
        &self,
        params: CreateMessageRequestParams,
    ) -> Result<CreateMessageResult, ServiceError>;

    //@ end
    //@ if modes
    /// Like `supported_elicitation_modes`.
    fn askable_modes(&self) -> std::collections::HashSet<ElicitationMode>;

    //@ end
    //@ if info
    /// Like `peer_info`.
    fn asked_client(&self) -> Option<Arc<InitializeRequestParams>>;

    //@ end
}

impl Ask for Peer<RoleServer> {
    //@ if typed
    async fn ask<T>(&self, message: impl Into<String>) -> Result<Option<T>, ElicitationError>
    where
        T: ElicitationSafe + DeserializeOwned,
    {
        match can_elicit(false) {
            None => self.elicit(message).await,
            Some(false) => Err(ElicitationError::CapabilityNotSupported),
            Some(true) => fill_in(self, message.into()).await,
        }
    }

    //@ end
    //@ if typed_timeout
    async fn ask_with_timeout<T>(
        &self,
        message: impl Into<String>,
        timeout: Option<Duration>,
    ) -> Result<Option<T>, ElicitationError>
    where
        T: ElicitationSafe + DeserializeOwned,
    {
        match can_elicit(false) {
            None => self.elicit_with_timeout(message, timeout).await,
            Some(false) => Err(ElicitationError::CapabilityNotSupported),
            Some(true) => fill_in(self, message.into()).await,
        }
    }

    //@ end
    //@ if form
    async fn ask_user(&self, params: ElicitRequestParams) -> Result<ElicitResult, ServiceError> {
        let by_url = matches!(params, ElicitRequestParams::UrlElicitationParams { .. });
        let mode = if by_url { "url" } else { "form" };
        let needed = serde_json::json!({ "elicitation": { mode: {} } });
        match can_elicit(by_url) {
            None => self.create_elicitation(params).await,
            Some(false) => Err(undeclared(needed)),
            Some(true) => answer(InputRequest::Elicitation(ElicitRequest::new(params))).await,
        }
    }

    //@ end
    //@ if form_timeout
    async fn ask_user_with_timeout(
        &self,
        params: ElicitRequestParams,
        timeout: Option<Duration>,
    ) -> Result<ElicitResult, ServiceError> {
        match with_round(|_| ()) {
            None => self.create_elicitation_with_timeout(params, timeout).await,
            Some(()) => self.ask_user(params).await,
        }
    }

    //@ end
    //@ if url
    async fn ask_url(
        &self,
        message: impl Into<String>,
        url: impl Into<url::Url>,
        id: impl Into<String>,
    ) -> Result<ElicitationAction, ElicitationError> {
        self.ask_url_with_timeout(message, url, id, None).await
    }

    //@ end
    //@ if url_timeout
    async fn ask_url_with_timeout(
        &self,
        message: impl Into<String>,
        url: impl Into<url::Url>,
        id: impl Into<String>,
        timeout: Option<Duration>,
    ) -> Result<ElicitationAction, ElicitationError> {
        let (text, url, id): (String, url::Url, String) = (message.into(), url.into(), id.into());
        match can_elicit(true) {
            None => self.elicit_url_with_timeout(text, url, id, timeout).await,
            Some(false) => Err(ElicitationError::CapabilityNotSupported),
            Some(true) => {
                let params = ElicitRequestParams::UrlElicitationParams {
                    meta: None,
                    message: text,
                    url: url.into(),
                    elicitation_id: id,
                };
                Ok(self.ask_user(params).await?.action)
            }
        }
    }

    //@ end
    //@ if roots
    async fn ask_roots(&self) -> Result<ListRootsResult, ServiceError> {
        match with_round(|round| round.capabilities.roots.is_some()) {
            None => self.list_roots().await,
            Some(false) => Err(undeclared(serde_json::json!({ "roots": {} }))),
            Some(true) => answer(InputRequest::ListRoots(ListRootsRequest::default())).await,
        }
    }

    //@ end
    //@ if sample
    async fn ask_model(
        &self,
        params: CreateMessageRequestParams,
    ) -> Result<CreateMessageResult, ServiceError> {
        let uses_tools = params.tools.is_some() || params.tool_choice.is_some();
        match with_round(|round| round.capabilities.sampling.clone()) {
            None => self.create_message(params).await,
            Some(None) => Err(undeclared(serde_json::json!({ "sampling": {} }))),
            Some(Some(sampling)) if uses_tools && sampling.tools.is_none() => {
                let needed = serde_json::json!({ "sampling": { "tools": {} } });
                Err(undeclared(needed))
            }
            Some(Some(_)) => {
                let request = CreateMessageRequest::new(params);
                answer(InputRequest::CreateMessage(request)).await
            }
        }
    }

    //@ end
    //@ if modes
    fn askable_modes(&self) -> std::collections::HashSet<ElicitationMode> {
        match (can_elicit(false), can_elicit(true)) {
            (Some(form), Some(url)) => [(form, ElicitationMode::Form), (url, ElicitationMode::Url)]
                .into_iter()
                .filter_map(|(declared, mode)| declared.then_some(mode))
                .collect(),
            _ => self.supported_elicitation_modes(),
        }
    }

    //@ end
    //@ if info
    fn asked_client(&self) -> Option<Arc<InitializeRequestParams>> {
        match with_round(|round| (round.capabilities.clone(), round.client.clone())) {
            None => self.peer_info(),
            Some((capabilities, client)) => {
                let client = client.unwrap_or_else(|| Implementation::new("", ""));
                let info = InitializeRequestParams::new(capabilities, client);
                let version = ProtocolVersion::V_2026_07_28;
                Some(Arc::new(info.with_protocol_version(version)))
            }
        }
    }

    //@ end
}
