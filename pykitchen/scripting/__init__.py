"""JavaScript, Formula and Java, as Kettle's steps and entries run them."""
