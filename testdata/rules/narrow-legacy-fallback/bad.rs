fn open(link: &Link) -> Result<(), Error> {
    if let Err(error) = link.request("server/discover", link.meta()) {
        if error.code != -32601 { //~ error
            return Err(error);
        }
        link.request("initialize", link.hello())?;
    }
    Ok(())
}
