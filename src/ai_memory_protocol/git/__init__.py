"""What git adds: branch files, merging and history."""
