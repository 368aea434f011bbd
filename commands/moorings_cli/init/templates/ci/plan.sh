# CHANGE: plan as your deployment does, with its -backend-config and -var-file.
export TF_WORKSPACE="$MOORINGS_STACK"
"$MOORINGS_TERRAFORM" init -input=false
# A role that only reads cannot take the state's lock.
"$MOORINGS_TERRAFORM" plan -input=false -lock=false -out=moorings.tfplan
