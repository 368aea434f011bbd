"""An Auto Scaling group whose hosts follow its launch template."""
