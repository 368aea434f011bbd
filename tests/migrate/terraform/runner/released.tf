module "ci" {
  source          = "./fleet"
  vpc_id          = aws_vpc.main.id
  subnet_id       = aws_subnet.main.id
  token_parameter = aws_ssm_parameter.token.name
}
