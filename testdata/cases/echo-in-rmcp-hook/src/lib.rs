use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Mirror;

impl ServerHandler for Mirror {
    async fn initialize(
        &self,
        hello: InitializeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let mut info = self.get_info();
        info.protocol_version = hello.protocol_version.clone();
        Ok(info)
    }
}
