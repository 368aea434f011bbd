- &pulumi
  uses: pulumi/actions@v6
  with:
    pulumi-version: ${{ env.PULUMI_VERSION }}
