from moorings_policy.pack import serve

serve()
