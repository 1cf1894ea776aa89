fn build(router: Router) -> Router {
    router
        .request_handler("resources/subscribe", watch) //~ error
        .request_handler("resources/unsubscribe", unwatch) //~ error
}
