//@ rmcp = "=3.17.1"
fn expand() -> TokenStream {
    quote! { rmcp::model::TaskSupport::Required }
}
