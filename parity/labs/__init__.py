"""The five worked labs."""
