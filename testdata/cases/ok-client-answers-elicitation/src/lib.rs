use rmcp::{model::*, service::RequestContext, ClientHandler, ErrorData, RoleClient};

pub struct Unattended;

impl ClientHandler for Unattended {
    async fn create_elicitation(
        &self,
        _: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        Ok(ElicitResult::new(ElicitationAction::Decline))
    }
}
